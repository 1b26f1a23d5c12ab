"""Check all of params.yaml before anything long starts, and tell DVC what each stage rests on."""

from pipeline.core.errors import NewscapError
from pipeline.core.files import new_folder
from stages.checks.entries import check_entries
from stages.checks.faults import Faults
from stages.checks.sections import check_sections
from stages.common import Params, run
from stages.fingerprints import FINGERPRINT, fingerprint_file, stages_with_fingerprints
from stages.folders import FINGERPRINTS, PARAMS
from stages.own_files import watch


def find_faults(params: Params) -> list[str]:
    faults = Faults()
    check_sections(params, faults)
    check_entries(params, faults)
    return list(dict.fromkeys(faults))


def main(params: Params) -> None:
    watch(params.values)
    if faults := find_faults(params):
        raise NewscapError("\n  ".join([f"in {PARAMS}:", *faults]))
    with new_folder(FINGERPRINTS) as out:
        for stage, name in stages_with_fingerprints(params.values):
            FINGERPRINT.write(fingerprint_file(stage, name, out), params.fingerprint(stage, name))


if __name__ == "__main__":
    run(main)
