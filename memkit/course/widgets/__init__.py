"""The course's widgets. Make one the last line of a cell to show it.

Each also has `snapshot()`, which shows a still picture that needs no kernel.
"""

from memkit.course.widgets.budget import BudgetSlider
from memkit.course.widgets.chat import ChatPanel
from memkit.course.widgets.lab import MemoryLab
from memkit.course.widgets.stepper import StageStepper

__all__ = ["BudgetSlider", "ChatPanel", "MemoryLab", "StageStepper"]
