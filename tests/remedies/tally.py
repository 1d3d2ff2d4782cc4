"""Holds that each error or warning rule has a case or a reason in unproved.txt, and that the docs count them."""

import json
import sys
from collections import Counter

from needs import LARGE_DOWNLOADS, needs_of
from prove import CASES, HERE, rule_of

TOP = HERE.parent.parent


def alarming_rules() -> set[str]:
    rules = json.loads((TOP / "data/known_issues.json").read_text())["rules"]
    return {
        rule["id"]
        for rule in rules
        if any(match.get("severity", rule["severity"]) != "note" for match in rule["matches"])
    }


def reasons_by_rule() -> dict[str, str]:
    reasons = {}
    for line in (HERE / "unproved.txt").read_text().splitlines():
        if line.startswith("["):
            reason = line.strip("[]")
        elif line and not line.startswith("#"):
            reasons[line] = reason
    return reasons


def main():
    rules, reasons = alarming_rules(), reasons_by_rule()
    proved = set(map(rule_of, CASES))
    small = [case for case in CASES if LARGE_DOWNLOADS not in needs_of(case)]
    by_command = {rule_of(case) for case in small if "\nby_hand " not in case.read_text()}
    by_edit = set(map(rule_of, small)) - by_command
    on_request = proved - by_command - by_edit
    faults = [f"{rule} has no case, and no reason in unproved.txt" for rule in rules - proved - reasons.keys()]
    faults += [f"{rule} has a case: take it out of unproved.txt" for rule in proved & reasons.keys()]
    faults += [f"{rule} is no error or warning rule" for rule in (proved | reasons.keys()) - rules]

    counts = {
        "**Proved** by the command or flags that the remedy prints": len(by_command),
        "**Proved** by an edit that the remedy asks for in words": len(by_edit),
        "**Proved** by a case that needs large downloads, and runs only with `--large`": len(on_request),
        **Counter(reasons.values()),
        "All": len(rules),
    }
    table = "".join(f"| {outcome} | {count} |\n" for outcome, count in counts.items())
    if table not in (TOP / "docs/validation.md").read_text():
        faults.append(f"docs/validation.md should have these rows:\n{table}")
    if (figure := f"For {len(proved)} of the {len(rules)} rules") not in (TOP / "README.md").read_text():
        faults.append(f"README.md should say: {figure}")
    sys.exit("\n".join(sorted(faults)) or None)


if __name__ == "__main__":
    main()
