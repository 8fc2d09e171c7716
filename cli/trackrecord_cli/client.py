"""The released import paths of `trackrecord.client` and its modules."""

import sys
from typing import TYPE_CHECKING

from trackrecord import client

if TYPE_CHECKING:
    from trackrecord.client import *  # noqa: F403

sys.modules[__name__] = client
for name in "agents connection memory proposals pulse pulse_file reputation reviews verification".split():  # noqa: SIM905
    sys.modules[f"{__name__}.{name}"] = getattr(client, name)
