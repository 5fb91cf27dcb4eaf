#include "journal/roster.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/json.h"

namespace gpu_sharding {
namespace {

Json stretches_to_json(const std::vector<Roster::Stretch>& stretches) {
  Json::Array numbers;
  for (const auto& [length, placement] : stretches) {
    const auto* planned = std::get_if<Roster::InShard>(&placement);
    numbers.emplace_back(length);
    numbers.emplace_back(planned != nullptr
                             ? int64_t{planned->shard} + 1
                             : -int64_t{std::get<Roster::LeftOut>(placement).reason} - 1);
  }
  return numbers;
}

void require_fit(bool fits) {
  if (!fits) throw Error("its cases do not fit its parameters");
}

Roster::Matrix matrix_from_json(const Json& json, size_t reasons) {
  Roster::Matrix matrix{json.at("name").string(), json.at("label").string(),
                        json.at("fixture").boolean()};
  for (const Json& axis : json.at("axes").array()) matrix.axes.push_back(axis.strings());
  for (const Json& parameter : json.at("parameters").array()) {
    const auto axis = static_cast<size_t>(parameter.at("axis").integer());
    matrix.parameters.push_back(
        {parameter.at("name").string(), axis, parameter.at("values").strings()});
    require_fit(axis < matrix.axes.size() &&
                matrix.parameters.back().values.size() == matrix.axes[axis].size());
  }
  const Json::Array& numbers = json.at("fates").array();
  size_t unplaced = matrix.combination_count();
  for (size_t at = 0; at + 1 < numbers.size(); at += 2) {
    const auto length = static_cast<size_t>(numbers[at].integer());
    const int64_t number = numbers[at + 1].integer();
    const auto position = static_cast<uint32_t>(number > 0 ? number - 1 : -(number + 1));
    require_fit(length <= unplaced && (number > 0 || position < reasons));
    matrix.place(length, number > 0 ? Roster::Placement(Roster::InShard{position})
                                    : Roster::LeftOut{position});
    unplaced -= length;
  }
  require_fit(unplaced == 0);
  return matrix;
}

}  // namespace

size_t Roster::Matrix::combination_count() const {
  size_t count = 1;
  for (const Strings& axis : axes) count *= axis.size();
  return count;
}

size_t Roster::Matrix::combination_of(const std::vector<uint32_t>& rows) const {
  size_t combination = 0;
  for (size_t axis = 0; axis < axes.size(); ++axis)
    combination = combination * axes[axis].size() + rows[axis];
  return combination;
}

size_t Roster::Matrix::row_of(size_t combination, size_t axis) const {
  for (size_t later = axes.size() - 1; later > axis; --later) combination /= axes[later].size();
  return combination % axes[axis].size();
}

std::string Roster::Matrix::case_name(size_t combination) const {
  std::string text = label;
  for (size_t axis = 0; axis < axes.size(); ++axis) text += axes[axis][row_of(combination, axis)];
  return text;
}

void Roster::Matrix::place(size_t length, Placement placement) {
  if (!stretches.empty() && stretches.back().placement == placement) {
    stretches.back().length += length;
  } else if (length > 0) {
    stretches.push_back({length, placement});
  }
}

void Roster::Matrix::for_each_planned(const std::function<void(size_t, uint32_t)>& visit) const {
  size_t first = 0;
  for (const auto& [length, placement] : stretches) {
    const auto* planned = std::get_if<InShard>(&placement);
    for (size_t step = 0; planned != nullptr && step < length; ++step)
      visit(first + step, planned->shard);
    first += length;
  }
}

std::string roster_to_text(const Roster& roster) {
  Strings matrices;
  for (const Roster::Matrix& matrix : roster.matrices) {
    Json::Array parameters;
    for (const auto& [name, axis, values] : matrix.parameters)
      parameters.emplace_back(Json::Object{{"name", name}, {"axis", axis}, {"values", values}});
    Json::Object json = {
        {"name", matrix.name}, {"label", matrix.label}, {"fixture", matrix.is_fixture}};
    json.emplace_back("axes", Json::Array(matrix.axes.begin(), matrix.axes.end()));
    json.emplace_back("parameters", std::move(parameters));
    json.emplace_back("fates", stretches_to_json(matrix.stretches));
    matrices.push_back(Json(std::move(json)).dump());
  }
  return cat("{\"reasons\": ", Json(roster.reasons).dump(), ", \"matrices\": [",
             join(matrices, ", "), "]}");
}

Roster roster_from_text(std::string_view text) {
  const Json json = Json::parse(text);
  Roster roster{{}, json.at("reasons").strings()};
  for (const Json& matrix : json.at("matrices").array())
    roster.matrices.push_back(matrix_from_json(matrix, roster.reasons.size()));
  return roster;
}

std::string roster_hash(std::string_view text) {
  return short_hash(scramble(hash_text(text)));
}

}  // namespace gpu_sharding
