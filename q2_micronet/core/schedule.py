"""The cooling schedule of the paper's Algorithm 1, which both estimators follow."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from q2_micronet.errors import InputError

MIN_SWEEPS = 5
MAX_TEMPERATURES = 10_000
MAX_SWEEPS = 1_000_000


@dataclass(frozen=True)
class Schedule:
    """Iterates as (T, S) pairs: T <- alpha * T and S <- max(5, alpha * S), for as long as T >= 1."""

    initial_temperature: float
    cooling_rate: float
    sweeps: int

    def __post_init__(self) -> None:
        if not 1 <= self.initial_temperature < math.inf:
            raise InputError(
                f"initial_temperature must be finite and at least 1, not {self.initial_temperature:g}."
            )
        if not 0 < self.cooling_rate < 1:
            raise InputError(f"cooling_rate must be above 0 and below 1, not {self.cooling_rate:g}.")
        if not 1 <= self.sweeps <= MAX_SWEEPS:
            raise InputError(f"sweeps must be from 1 to {MAX_SWEEPS:,}, not {self.sweeps:,}.")
        steps = math.log(self.initial_temperature) / -math.log(self.cooling_rate)
        if steps > MAX_TEMPERATURES:
            raise InputError(
                f"Cooling from {self.initial_temperature:g} at a rate of {self.cooling_rate} takes "
                f"{steps:,.0f} temperatures, and the limit is {MAX_TEMPERATURES:,}. Lower cooling_rate "
                "or initial_temperature."
            )
        if (total := sum(sweeps for _, sweeps in self)) > MAX_SWEEPS:
            raise InputError(
                f"This schedule has {total:,} sweeps over all its temperatures, and the limit is "
                f"{MAX_SWEEPS:,}. Lower sweeps, cooling_rate or initial_temperature."
            )

    def __iter__(self) -> Iterator[tuple[float, int]]:
        temperature, sweeps = float(self.initial_temperature), float(self.sweeps)
        while temperature >= 1:
            yield temperature, round(sweeps)
            temperature *= self.cooling_rate
            sweeps = max(MIN_SWEEPS, self.cooling_rate * sweeps)

    def temperatures(self) -> list[float]:
        """Return the temperature of every sweep, in order."""
        return [temperature for temperature, sweeps in self for _ in range(sweeps)]

    def overridden(
        self, initial_temperature: float | None, cooling_rate: float | None, sweeps: int | None
    ) -> "Schedule":
        """Return this schedule with the values that are not None."""
        return Schedule(
            self.initial_temperature if initial_temperature is None else initial_temperature,
            self.cooling_rate if cooling_rate is None else cooling_rate,
            self.sweeps if sweeps is None else sweeps,
        )
