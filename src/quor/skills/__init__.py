"""Skills: folders of instructions and files, in the open Agent Skills format."""

from quor.skills.bundles import BUILT_IN, MOST_BYTES, Bundle, find_bundles
from quor.skills.oversight import BuiltInSkill, SharedSkill, SkillOversight
from quor.skills.records import Scope, Skill, SkillFile
from quor.skills.skills import Skills, Stored
from quor.skills.sources import from_folder, from_git, from_upload

__all__ = [
    "BUILT_IN",
    "MOST_BYTES",
    "BuiltInSkill",
    "Bundle",
    "Scope",
    "SharedSkill",
    "Skill",
    "SkillFile",
    "SkillOversight",
    "Skills",
    "Stored",
    "find_bundles",
    "from_folder",
    "from_git",
    "from_upload",
]
