"""Checks samples from the definitions alone. It shares no code, and no method, with the sampler."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

Row = tuple[int, ...]
Cells = dict[int, int]


@dataclass
class Rule:
    """A condition that every valid case meets, on the values of some parameters."""

    reads: Sequence[int]
    allows: Callable[..., object]


@dataclass
class Model:
    values: Sequence[Sequence[int]]
    rules: Sequence[Rule]

    def is_valid(self, row: Row) -> bool:
        in_range = all(value in own for value, own in zip(row, self.values, strict=True))
        return in_range and all(rule.allows(*(row[p] for p in rule.reads)) for rule in self.rules)

    @cached_property
    def rules_of(self) -> list[list[Rule]]:
        return [[rule for rule in self.rules if p in rule.reads] for p in range(len(self.values))]

    @cached_property
    def islands(self) -> list[list[int]]:
        """The parameters, in groups that no rule joins."""
        islands = [{p} for p in range(len(self.values))]
        for rule in self.rules:
            joined = [island for island in islands if not island.isdisjoint(rule.reads)]
            islands = [island for island in islands if island not in joined]
            islands.append(set().union(*joined))
        return [sorted(island) for island in islands]

    def fits(self, cells: Cells, latest: int) -> bool:
        known = (rule for rule in self.rules_of[latest] if all(p in cells for p in rule.reads))
        return all(rule.allows(*(cells[p] for p in rule.reads)) for rule in known)

    def completions(self, cells: Cells, unset: list[int]) -> Iterator[Cells]:
        """Backtracks over the parameters that have no value yet."""
        if not unset:
            yield cells
            return
        for value in self.values[unset[0]]:
            longer = {**cells, unset[0]: value}
            if self.fits(longer, unset[0]):
                yield from self.completions(longer, unset[1:])

    @cached_property
    def verdicts(self) -> dict[tuple[tuple[int, int], ...], bool]:
        return {}

    def can_occur(self, cells: Cells) -> bool:
        for island in self.islands:
            own = tuple((p, cells[p]) for p in island if p in cells)
            if own and own not in self.verdicts:
                # The parameters with the most rules first, so that a dead end shows early.
                unset = sorted(set(island) - set(cells), key=lambda p: -len(self.rules_of[p]))
                self.verdicts[own] = all(self.fits(dict(own), p) for p, _ in own) and any(
                    self.completions(dict(own), unset)
                )
            if own and not self.verdicts[own]:
                return False
        return True

    def count_valid(self) -> int:
        count = 1
        for island in self.islands:
            count *= sum(1 for _ in self.completions({}, island))
        return count

    def check(self, sample: Sequence[Row], strength: int) -> int:
        """Fails unless the sample is valid and has every combination that can occur. Returns how
        many those are."""
        assert len(set(sample)) == len(sample) and all(map(self.is_valid, sample))
        cells = [(p, value) for p, own in enumerate(self.values) for value in own]
        rows_with = [{i for i, row in enumerate(sample) if row[p] == v} for p, v in cells]
        bits = [sum(1 << i for i, (p, v) in enumerate(cells) if row[p] == v) for row in sample]
        after = [sum(1 << i for i, (q, _) in enumerate(cells) if q > p) for p, _ in cells]
        covered = 0
        for start in itertools.combinations(range(len(cells)), strength - 1):
            chosen = dict(cells[i] for i in start)
            if len(chosen) < len(start):
                continue
            seen = 0
            for row in set.intersection(*(rows_with[i] for i in start)):
                seen |= bits[row]
            covered += (seen & after[start[-1]]).bit_count()
            missing = after[start[-1]] & ~seen
            while missing and (seen or self.can_occur(chosen)):
                last = missing.bit_length() - 1
                lacking = dict([*chosen.items(), cells[last]])
                assert not self.can_occur(lacking), f"no case has {lacking}"
                missing ^= 1 << last
        return covered
