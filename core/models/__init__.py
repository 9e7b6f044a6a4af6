"""The models. Each family has one file, and nothing outside this folder asks which family it has."""

from core.models.custom import Custom
from core.models.formula import Formula
from core.models.fourier import Fourier
from core.models.model import Model
from core.models.named import NAMED
from core.models.peaks import Peaks
from core.models.polynomial import Polynomial
from core.models.rbf import Radial
from core.models.spline import Spline

# Each with its default settings. The first is the default model.
MODELS: dict[str, Model] = {
    model.kind: model for model in (Polynomial(), Fourier(), Radial(), Custom(), Spline(), Formula(), *NAMED, Peaks())
}
