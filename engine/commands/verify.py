from typing import Annotated

from engine.commands.health import Checked, checkup
from engine.context import Context
from engine.registry import command


@command("Set-up", "verify --strict")
def verify(
    context: Context,
    *,
    strict: Annotated[bool, "Fail on warnings too, such as loose permissions."] = False,
    verbose: Annotated[bool, "List the checks that pass as well."] = False,
) -> Checked:
    """Check everything, including a turn recorded and recalled through the plugin."""
    checked = Checked()
    checked.add(checkup(context).verify(), strict=strict, verbose=verbose)
    passed = sum(finding.level == "ok" for finding in checked.findings)
    checked.details.append(f"checks passed: {passed}, failed: {len(checked.issues)}")
    return checked
