#include "journal/roster.h"

#include <charconv>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "journal/header.h"

namespace gpu_sharding {
namespace {

void require_fit(bool fits) {
  if (!fits) throw Error("its cases do not fit its parameters");
}

uint32_t number_below(const Json& json, size_t limit) {
  require_fit(static_cast<uint64_t>(json.integer()) < limit);
  return static_cast<uint32_t>(json.integer());
}

class RosterReader {
 public:
  RosterReader(int64_t version, uint32_t shard_count)
      : version_(version), shard_count_(shard_count) {}

  Roster read(std::string_view text) {
    const Json json = Json::parse(version_ == 1 ? std::string(text) : without_cases(text));
    roster_.reasons = json.at("reasons").strings();
    if (version_ == 1) {
      for (uint32_t shard = 0; shard < shard_count_; ++shard) roster_.shards.push_back(shard);
    } else {
      roster_.shards = shards_from_json(json.at("shards"), shard_count_);
    }
    for (const Json& matrix : json.at("matrices").array()) add_matrix(matrix);
    return std::move(roster_);
  }

 private:
  /// Sets aside each matrix's numbers, because as JSON values millions of them would take ten times
  /// the memory. No JSON string can hold the text that they follow.
  std::string without_cases(std::string_view text) {
    constexpr std::string_view kBefore = "\"cases\": [";
    std::string rest;
    for (size_t at = 0; (at = text.find(kBefore)) != std::string_view::npos;) {
      rest += text.substr(0, at += kBefore.size());
      cases_.push_back(text.substr(at, text.find(']', at) - at));
      text.remove_prefix(at + cases_.back().size());
    }
    return rest.append(text);
  }

  static int64_t take_number(std::string_view& numbers) {
    int64_t number = 0;
    const auto [end, error] =
        std::from_chars(numbers.data(), numbers.data() + numbers.size(), number);
    require_fit(error == std::errc());
    numbers.remove_prefix(static_cast<size_t>(end - numbers.data()));
    strip_prefix(numbers, ", ");
    return number;
  }

  void add_matrix(const Json& json) {
    Roster::Matrix matrix{json.at("name").string(), json.at("label").string(),
                          json.at("fixture").boolean()};
    for (const Json& axis : json.at("axes").array()) matrix.axes.push_back({axis.strings()});
    for (const Json& parameter : json.at("parameters").array()) {
      const size_t axis = number_below(parameter.at("axis"), matrix.axes.size());
      Roster::Parameter own{parameter.at("name").string(), axis, parameter.at("values").strings()};
      require_fit(own.values.size() == matrix.axes[axis].labels.size());
      if (const Json* declared = parameter.find("declared"))
        own.declared = number_below(*declared, UINT32_MAX);
      if (version_ == 1) own.declared = std::set(own.values.begin(), own.values.end()).size();
      matrix.parameters.push_back(std::move(own));
    }
    if (version_ == 1) {
      read_stretches(matrix, json.at("fates").array());
    } else {
      read_cases(matrix, json);
    }
    roster_.matrices.push_back(std::move(matrix));
  }

  Roster::Placement placement_from(const Json& json) const {
    const int64_t number = json.integer();
    require_fit(number != 0 && number <= shard_count_ &&
                number >= -static_cast<int64_t>(roster_.reasons.size()));
    if (number > 0) return Roster::InShard{static_cast<uint32_t>(number - 1)};
    return Roster::LeftOut{static_cast<uint32_t>(-number - 1)};
  }

  void read_cases(Roster::Matrix& matrix, const Json& json) {
    const size_t axes = matrix.axes.size();
    const Json::Array& positions = json.at("positions").array();
    require_fit(positions.size() == axes && roster_.matrices.size() < cases_.size());
    for (size_t axis = 0; axis < axes; ++axis) {
      for (const Json& position : positions[axis].array())
        matrix.axes[axis].positions.push_back(number_below(position, UINT32_MAX));
      require_fit(matrix.axes[axis].positions.size() == matrix.axes[axis].labels.size());
    }
    for (std::string_view numbers = cases_[roster_.matrices.size()]; !numbers.empty();) {
      for (size_t axis = 0; axis < axes; ++axis)
        matrix.rows.push_back(number_below(take_number(numbers), matrix.axes[axis].labels.size()));
      matrix.placements.push_back(placement_from(take_number(numbers)));
    }
    matrix.is_adopted = json.find("adopted") != nullptr;
    matrix.is_partial = json.find("partial") != nullptr;
    const Json* fixtures = json.find("fixtures");
    for (const Json& index : fixtures == nullptr ? Json::Array() : fixtures->array()) {
      auto* planned =
          std::get_if<Roster::InShard>(&matrix.placements[number_below(index, matrix.size())]);
      if (planned != nullptr) planned->serves_fixture = true;
    }
  }

  /// Version 1 places every combination, with the first axis varying slowest. Its numbers come in
  /// pairs: how many neighbours have the same placement, and that placement.
  void read_stretches(Roster::Matrix& matrix, const Json::Array& numbers) const {
    constexpr size_t kMostCombinations = 10'000'000;
    size_t combinations = 1;
    for (Roster::Axis& axis : matrix.axes) {
      for (uint32_t row = 0; row < axis.labels.size(); ++row) axis.positions.push_back(row);
      combinations *= axis.labels.size();
      require_fit(combinations <= kMostCombinations);
    }
    std::vector<uint32_t> rows(matrix.axes.size());
    for (size_t at = 0; at + 1 < numbers.size(); at += 2) {
      const Roster::Placement placement = placement_from(numbers[at + 1]);
      matrix.is_partial = matrix.is_partial || std::holds_alternative<Roster::LeftOut>(placement);
      for (size_t left = number_below(numbers[at], combinations - matrix.size() + 1); left > 0;
           --left) {
        matrix.add_case(rows, placement);
        for (size_t axis = rows.size();
             axis-- > 0 && ++rows[axis] == matrix.axes[axis].labels.size();)
          rows[axis] = 0;
      }
    }
    require_fit(matrix.size() == combinations);
  }

  int64_t version_;
  uint32_t shard_count_;
  Roster roster_;
  std::vector<std::string_view> cases_;  ///< By matrix.
};

/// Writes the numbers directly, because there can be millions.
std::string cases_text(const Roster::Matrix& matrix) {
  std::string text;
  for (size_t index = 0; index < matrix.size(); ++index) {
    if (index > 0) text += ", ";
    for (size_t axis = 0; axis < matrix.axes.size(); ++axis) {
      append_to(text, matrix.row_of(index, axis));
      text += ", ";
    }
    const Roster::Placement& placement = matrix.placements[index];
    const auto* planned = std::get_if<Roster::InShard>(&placement);
    append_number(text, planned != nullptr
                            ? int64_t{planned->shard} + 1
                            : -int64_t{std::get<Roster::LeftOut>(placement).reason} - 1);
  }
  return text;
}

std::string matrix_text(const Roster::Matrix& matrix) {
  Json::Array labels;
  Json::Array positions;
  for (const Roster::Axis& axis : matrix.axes) {
    labels.emplace_back(axis.labels);
    positions.emplace_back(Json::Array(axis.positions.begin(), axis.positions.end()));
  }
  Json::Array parameters;
  for (const auto& [name, axis, values, declared] : matrix.parameters) {
    parameters.emplace_back(
        Json::Object{{"name", name}, {"axis", axis}, {"values", values}, {"declared", declared}});
  }
  Json::Object json = {
      {"name", matrix.name}, {"label", matrix.label}, {"fixture", matrix.is_fixture}};
  if (matrix.is_adopted) json.emplace_back("adopted", true);
  if (matrix.is_partial) json.emplace_back("partial", true);
  Json::Array fixtures;
  matrix.for_each_planned([&](size_t index, uint32_t) {
    if (!matrix.is_fixture && matrix.serves_fixture(index)) fixtures.emplace_back(index);
  });
  if (!fixtures.empty()) json.emplace_back("fixtures", std::move(fixtures));
  json.emplace_back("axes", std::move(labels));
  json.emplace_back("positions", std::move(positions));
  json.emplace_back("parameters", std::move(parameters));
  std::string text = Json(std::move(json)).dump();
  text.pop_back();
  return cat(text, ", \"cases\": [", cases_text(matrix), "]}");
}

}  // namespace

std::string Roster::Matrix::case_name(size_t index) const {
  std::string text = label;
  for (size_t axis = 0; axis < axes.size(); ++axis) text += axes[axis].labels[row_of(index, axis)];
  return text;
}

bool Roster::Matrix::serves_fixture(size_t index) const {
  const auto* planned = std::get_if<InShard>(&placements[index]);
  return is_fixture || (planned != nullptr && planned->serves_fixture);
}

void Roster::Matrix::add_case(const std::vector<uint32_t>& own_rows, Placement placement) {
  rows.insert(rows.end(), own_rows.begin(), own_rows.end());
  placements.push_back(placement);
}

void Roster::Matrix::for_each_planned(const std::function<void(size_t, uint32_t)>& visit) const {
  for (size_t index = 0; index < size(); ++index) {
    if (const auto* planned = std::get_if<InShard>(&placements[index]))
      visit(index, planned->shard);
  }
}

std::string roster_to_text(const Roster& roster) {
  Strings matrices;
  for (const Roster::Matrix& matrix : roster.matrices) matrices.push_back(matrix_text(matrix));
  return cat("{\"shards\": ", shards_to_json(roster.shards).dump(),
             ", \"reasons\": ", Json(roster.reasons).dump(), ", \"matrices\": [",
             join(matrices, ", "), "]}");
}

Roster roster_from_text(std::string_view text, int64_t version, uint32_t shard_count) {
  return RosterReader(version, shard_count).read(text);
}

std::string roster_hash(std::string_view text) {
  return short_hash(scramble(hash_text(text)));
}

}  // namespace gpu_sharding
