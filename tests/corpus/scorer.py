"""Says what is wrong in the command's JSON, given a case's `expect.json`. README.md has the rules."""

_LISTS = ("new", "fixed", "unverified", "uncompared")


def scan_faults(expected, output):
    wanted = [
        *expected.get("diagnostics", ()),
        *({"test": name} for name in expected.get("failed_tests", ())),
    ]
    reported = output["diagnostics"]
    faults = _differences(wanted, _counted(reported), expected.get("optional", ()))
    faults += [
        f"decoy {each['message']!r}"
        for each in reported
        if any(decoy in each["message"] for decoy in expected.get("decoys", ()))
    ]
    if "cause" in expected:
        causes, right = {each["cause"] for each in output["failures"]}, set(expected["cause"] or ())
        if not causes <= right or (right and not causes):
            faults.append(f"causes {sorted(causes)}, not one of {sorted(right)}")
    return faults


def diff_faults(expected, output):
    answers = [expected, *(expected | other for other in expected.get("either", ()))]
    return min((_verdict_faults(answer, output) for answer in answers), key=len)


def _verdict_faults(answer, output):
    faults = [
        f"{name}: {fault}"
        for name in _LISTS
        for fault in _differences(answer.get(name, ()), _counted(output[name]), answer.get("optional", ()))
    ]
    unchanged = len(_counted(output["unchanged"]))
    if unchanged != answer.get("unchanged", unchanged):
        faults.append(f"{unchanged} unchanged, not {answer['unchanged']}")
    if not (answer.get("new") or answer.get("fixed")):
        claimed = [(name, each) for name in ("new", "fixed") for each in output[name]]
        faults += [f"{name}: unplaced {each['message']!r}" for name, each in claimed if not _counts(each)]
    origins = {each["job"]: each["origin"] for each in output["failures"]}
    for job, right in answer.get("origins", {}).items():
        if (origin := origins.get(job, "no failure")) not in right:
            faults.append(f"the origin of {job} is {origin}, not one of {right}")
    return faults


def _counts(found):
    return found["kind"] == "test" or bool(found["kind"] == "code" and found["path"] and found["line"])


def _counted(reported):
    return list(filter(_counts, reported))


def _differences(wanted, reported, optional):
    """Pairs as many as can be paired one to one, since an entry may fit several diagnostics."""
    holder = {}

    def place(entry, tried):
        for at, found in enumerate(reported):
            if at not in tried and _fits(entry, found):
                tried.add(at)
                if at not in holder or place(holder[at], tried):
                    holder[at] = entry
                    return True
        return False

    missed = [f"missed {entry}" for entry in wanted if not place(entry, set())]
    spare = [found for at, found in enumerate(reported) if at not in holder]
    return missed + [f"false {found}" for found in spare if not any(_fits(each, found) for each in optional)]


def _fits(entry, found):
    if "either" in entry:
        return any(_fits(each, found) for each in entry["either"])
    if "test" in entry:
        return found["kind"] == "test" and entry["test"] in (found["test"] or "")
    codes = [entry["code"]] if isinstance(entry.get("code"), str) else entry.get("code")
    return (
        (found["kind"], found["path"], found["line"]) == ("code", entry["path"], entry["line"])
        and entry.get("severity") in (None, found["severity"])
        and (not codes or found["code"] in codes)
    )
