#include "journal/attempt.h"

#include "base/error.h"
#include "base/json.h"

namespace gpu_sharding {
namespace {

// Version 1 has no verdict for an expected failure. It writes a skip, whose note starts so.
constexpr std::string_view kXfailNote = "XFAIL";

Outcome outcome_from_json(const Json& json) {
  const auto verdict = parse_verdict(json.at("verdict").string());
  if (!verdict || stored_verdict(*verdict) != verdict)
    throw Error("unknown verdict " + json.at("verdict").dump());
  Outcome outcome{*verdict, json.find_string("note").value_or("")};
  if (verdict == Verdict::Skipped && starts_with(outcome.note, kXfailNote))
    outcome.verdict = Verdict::Xfailed;
  if (const Json* seconds = json.find("seconds")) outcome.seconds = seconds->number();
  outcome.output = json.find_string("output");
  return outcome;
}

}  // namespace

Verdict stored_verdict(Verdict verdict) {
  return verdict == Verdict::Xfailed ? Verdict::Skipped : verdict;
}

std::string attempt_to_line(const Attempt& attempt) {
  const Outcome& outcome = attempt.outcome;
  Json::Object json = {
      {"name", attempt.name},       {"verdict", verdict_name(stored_verdict(outcome.verdict))},
      {"seconds", outcome.seconds}, {"began", attempt.began},
      {"plan", attempt.plan},       {"device", attempt.device},
      {"visible", attempt.visible}};
  if (!outcome.note.empty()) json.emplace_back("note", outcome.note);
  if (outcome.output) json.emplace_back("output", outcome.output);
  if (attempt.command) json.emplace_back("command", attempt.command);
  if (attempt.provisional) json.emplace_back("provisional", true);
  return Json(std::move(json)).dump() + "\n";
}

Attempt attempt_from_line(std::string_view line) {
  const Json json = Json::parse(line);
  Attempt attempt{"", outcome_from_json(json)};
  attempt.name = json.at("name").string();
  attempt.began = json.at("began").number();
  attempt.plan = json.at("plan").string();
  attempt.device = json.find_string("device");
  attempt.visible = json.find_string("visible");
  attempt.command = json.find_string("command");
  attempt.provisional = json.find("provisional") != nullptr;
  return attempt;
}

}  // namespace gpu_sharding
