#pragma once

#include "declare/context.h"
#include "expr/table.h"

namespace gpu_sharding {

/// Returns the names that follow the matrix's in a `gpu_sharding_param` call.
Strings parameter_names(const Arguments& arguments);

/// Throws unless a `gpu_sharding_param` call has one of its forms.
void check_parameter_call(const Arguments& arguments);

/// Returns how many rows a call with `VALUES` or `AS` gives, without expanding its ranges. The
/// count is a float, because a product of such counts can be far beyond 64 bits.
double count_rows(const Arguments& arguments);

/// Adds the call's axis to the matrix, or its definition to `derived`.
void add_parameters(Matrix& matrix, Definitions& derived, const Arguments& arguments);

/// Adds the table to the matrix as an axis. Throws if a name is taken or a row is repeated.
void add_axis(Matrix& matrix, const Definitions& derived, Table table, const Place& place);
/// Adds only the table's parameters. The caller must then add their `Axis`.
void add_columns(Matrix& matrix, const Definitions& derived, Table table, const Place& place);

/// Throws with a suggestion unless the matrix has the parameter, which may be derived.
void require_parameter(const Matrix& matrix, const std::string& name, const Place& place);

/// Warns of a value that looks like several numbers, of which a program would read only the first.
void lint_values(const Arguments& arguments, std::vector<Error>& warnings);

/// Returns the rows in which the parameter has one of the call's `VALUES`. For a value that it
/// never has, this throws, or else adds the error to `unknown`.
AxisRows rows_with_values(const Parameter& parameter, const Arguments& arguments,
                          std::vector<Error>* unknown);

/// Returns the call's `VALUES`, with ranges expanded.
std::vector<Cell> read_cells(const Arguments& arguments);

/// Fills in the ranks of an axis by its labels, in which runs of digits compare as numbers.
void rank_rows(Axis& axis);

}  // namespace gpu_sharding
