"""The few units that the tests use, relative to their dimensions' own."""

SCALES = {
    None: 1,
    "W": 1,
    "kW": 1e3,
    "uJ": 1e-6,
    "J": 1,
    "kJ": 1e3,
    "Wh": 3600,
    "kWh": 3.6e6,
    "MHz": 1e6,
    "GHz": 1e9,
    "min": 60,
    "h": 3600,
    "kB": 1000,
    "KiB": 1024,
    "percent": 0.01,
    "degC": 1,
    "K": 1,
    "degF": 5 / 9,
}
FREEZING_POINTS = {"K": 273.15, "degF": 32}
DIFFERENCES = {"heat", "temperature_rise"}


def _zero(name: str, units: str | None) -> float:
    return 0 if name in DIFFERENCES else FREEZING_POINTS.get(units, 0)


def from_units(number: float, name: str, units: str | None) -> float:
    return (number - _zero(name, units)) * SCALES[units]


def to_units(number: float, name: str, units: str | None) -> float:
    return number / SCALES[units] + _zero(name, units)
