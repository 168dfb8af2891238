"""Running small studies in tests."""

from concurrent.futures import ThreadPoolExecutor

import tailorcat


def run_study(folder, text, **options):
    """In this process, which is quicker than starting workers."""
    (folder / "s.toml").write_text(text, "utf-8")
    with ThreadPoolExecutor(1) as executor:
        return tailorcat.study(folder / "s.toml", executor=executor, **options)


def row_of(findings, measure, ability=None, **factors):
    wanted = {"measure": measure, "ability": ability, **factors}
    (row,) = (row for row in findings.rows() if wanted.items() <= row.items())
    return row
