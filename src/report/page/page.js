// Builds the page, and opens the view that its address names.

showVerdict();
showLanes();
byId("objections").append(...data.summary.objections.map(objectionCard));
showPatterns();
showChanges();
setUpGrid();
setUpCases();
setUpTimeline();
setUpDetails();

addEventListener("popstate", showView);
showView();
if (view.search || view.lane || view.outcome) byId("cases").scrollIntoView();
else if (view.matrix || view.rows || view.cell) byId("matrix").scrollIntoView();
