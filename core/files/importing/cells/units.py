"""Telling units from names."""

import re

PREFIXES = {"T": 12, "G": 9, "M": 6, "k": 3, "": 0, "c": -2, "m": -3, "μ": -6, "u": -6, "n": -9, "p": -12, "f": -15}
_SYMBOLS = "s|m|g|A|K|V|W|J|N|C|F|H|S|T|L|l|M|Hz|Pa|eV|Ω|[Oo]hms?|mol|bar|rad|Bq|Gy|Sv|Ah|Wh|Da|Torr|cal"
_WORDS = (
    r"(?:milli|micro|nano|kilo|centi)?(?:sec(?:ond)?|volt|amp(?:ere)?|met(?:er|re)|gram|watt|newton|lit(?:er|re))s?|"
    r"min(?:ute)?s?|h|hrs?|hours?|d|days?|weeks?|yr|years|deg(?:rees?)? ?[cfk]?|celsius|kelvin|hertz|percent|"
    r"counts|cts|cps|cpm|pp[mbt]v?|rpm|psi|atm|hpa|mb|mmhg|db[mvac]?|a\.? ?u\.?|m?au|arb\.?(?: units?)?|rfu|rlu|"
    r"ft|in|lbs?|mph|lux|lx|px|dl|usd|eur|od|units?"
)
_ATOM = rf"(?:[GMkcmµμunpf]?(?:{_SYMBOLS})|(?i:{_WORDS})|[°º˚] ?[CFK]?|[%‰Å℃$€£]|%RH|1(?=/))(?:\^?[-−⁻]?[\d¹²³])?"
_UNIT = rf"{_ATOM}(?:(?: ?[/·*] ?|[ .]){_ATOM}){{0,4}}"
_TIME_NAME = r"(?:elapsed|rel\w*|unix)?[ _]?(?:time|elapsed|t|zeit|epoch)(?:[ _]?(?:s|ms|sec|stamp))?"
_BRACKETED = r"[(\[\uff08\uff3b]\s*([^()\[\]]*?|[^()]*\([^()]*\)[^()]*)\s*[)\]\uff09\uff3d]"  # also full-width


def is_time_name(name: str) -> bool:
    return bool(re.fullmatch(_TIME_NAME, name, re.IGNORECASE))


def is_unit(text: str) -> bool:
    return bool(re.fullmatch(_UNIT, text) or re.fullmatch(_BRACKETED, text))


def unbracketed(text: str) -> str:
    match = re.fullmatch(_BRACKETED, text)
    return match[1] if match else text


def name_and_unit(heading: str) -> tuple[str, str]:
    """Split `Time (s)`, `Time [s]`, `t / s` or `Temp, °F (probe 2)`, but not `ln(x)` or `dy/dx`."""
    if heading.isalnum():
        return heading, ""  # which spares a launch the compiling of these patterns
    if match := re.fullmatch(rf"(.+?), ({_UNIT})(?: \(.*\))?", heading):
        return match[1], match[2]
    match = re.fullmatch(rf"(.+?)( ?){_BRACKETED}", heading)
    uncertainty = match and match[1] in ("u", "σ") and not match[2]  # u(T) is T's, and not in tesla
    if match and not (_is_function(match[1]) or uncertainty) and (match[2] or heading[-1] != ")" or is_unit(match[3])):
        return match[1].rstrip(" /") or match[1], match[3]
    if match := re.fullmatch(rf"(.*\w) ((?=\w\w){_ATOM}/{_UNIT})", heading):  # the slash in km/h divides no name
        return match[1], match[2]
    if match := re.fullmatch(rf"(.+?) ?/ ?({_UNIT})", heading) or re.fullmatch(r"(.+?) / (\S*[^\w\s]\S*)", heading):
        return (
            (heading, "") if re.fullmatch(r"\d+ ?/.*|d\w/d\w|[mµμnk][gl]/\w+|m/s.*", heading) else (match[1], match[2])
        )
    return heading, ""


def _is_function(name: str) -> bool:
    return name in ("ln", "log", "log10", "lg", "exp", "sqrt", "sin", "cos", "tan", "Re", "Im")


def prefix_exponent(unit: str, target: str) -> int | None:
    """The power of ten that turns `unit` into `target`, if they differ by an SI prefix at most."""
    if unit == target:
        return 0
    for prefix, power in PREFIXES.items():
        base = unit.removeprefix(prefix)
        other = target.removesuffix(base)
        if target.endswith(base) and other in PREFIXES and re.fullmatch(rf"(?:{_SYMBOLS})(?:/\w+)?", base):
            return (power if base != unit else 0) - PREFIXES[other]
    return None
