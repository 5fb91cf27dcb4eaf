#pragma once

#include "declare/context.h"
#include "expr/table.h"

namespace gpu_sharding {

constexpr uint64_t kMostCases = 10'000'000;

Strings parameter_names(const Arguments& arguments);

/// Throws unless a `gpu_sharding_param` call has one of its forms.
void check_parameter_call(const Arguments& arguments);

/// How many rows a call with `VALUES` or `AS` gives, found without expanding its ranges. It is a
/// float because a product of these can be far beyond 64 bits.
double count_rows(const Arguments& arguments);

/// Adds the call's axis to the matrix, or its definition to `derived`.
void add_parameters(Matrix& matrix, Definitions& derived, const Arguments& arguments);

/// Adds the table as an axis. `add_columns` leaves the `Axis` itself to the caller.
void add_axis(Matrix& matrix, const Definitions& derived, Table table, const Place& place);
void add_columns(Matrix& matrix, const Definitions& derived, Table table, const Place& place);

/// Throws with a suggestion unless the matrix has the parameter, which may be derived.
void require_parameter(const Matrix& matrix, const std::string& name, const Place& place);

/// Warns of a value that looks like several numbers, of which a program would read only the first.
void lint_values(const Arguments& arguments, std::vector<Error>& warnings);

/// The rows in which the parameter has one of the call's `VALUES`. Throws for a value that it
/// never has.
AxisRows rows_with_values(const Parameter& parameter, const Arguments& arguments);

/// The call's `VALUES`, with ranges expanded.
std::vector<Cell> read_cells(const Arguments& arguments);

}  // namespace gpu_sharding
