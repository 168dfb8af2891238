"""Results and answers as CSV and xlsx, and the report. Headings and states are fixed English words, for scripts."""

from collections.abc import Iterable, Iterator, Sequence

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _

from tailorcat.errors import UserError
from tailorcat.formats.table_writing import table_bytes
from tailorcat.questions.marking import key_text
from tailorcat.server.author.giving import words
from tailorcat.server.author.giving.findings import use_of
from tailorcat.server.author.giving.frame import of_test
from tailorcat.server.models import Release, Test
from tailorcat.server.services import gradebook, releases
from tailorcat.server.services.engines import engine_of
from tailorcat.server.services.gradebook import GRADED, Line, Remark, Seat
from tailorcat.server.services.standings import Standings, whole

TYPES = {"csv": "text/csv; charset=utf-8", "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}
MOST_XLSX_CELLS = 500_000
"""A workbook is built in the server's memory, while others may be sitting a test."""

RESULTS = "person", "name", "state", "results", "percent", "percent_low", "percent_high", "level", "borderline_with"
FURTHER = "right", "asked", "percent_unrounded", "score", "se"
ANSWERS = "person", "name", "step", "item", "answer", "key", "correct", "first_marked", "withdrawn", "answered_at"
LIKELIEST = "likeliest", "likeliest_probability", "runner_up", "runner_up_probability"
DECIDED = "level_earned", "level_set", "level_at_finish", "added", "reason"


@of_test
def results(request: HttpRequest, test: Test, suffix: str) -> HttpResponse:
    standings = releases.standings_of(test)
    seats = gradebook.seats(gradebook.examinees(test))
    status = "final" if standings.final else "so far" if test.frozen else "provisional"
    if suffix == "html":
        from tailorcat.server.author.giving.drawing import report  # It loads Matplotlib.

        page = report(test, standings, gradebook.lines(test, standings, seats))
        return _attached(HttpResponse(page), _file_name(test, f"report {status}", suffix))
    return _results(request, test, standings, seats, status, suffix)


@of_test
def released(request: HttpRequest, test: Test, release: int, suffix: str) -> HttpResponse:
    found = get_object_or_404(test.releases, pk=release, final=True)
    number = test.releases.filter(final=True, pk__lte=release).count()
    seats = gradebook.seats_under(found)
    return _results(request, test, Standings.of(found), seats, f"release {number}", suffix, found)


def _results(
    request: HttpRequest,
    test: Test,
    standings: Standings,
    seats: list[Seat],
    status: str,
    suffix: str,
    release: Release | None = None,
) -> HttpResponse:
    topics = [] if standings.summary["topics"] == [""] else standings.summary["topics"]
    by_topic = (f"{topic or 'no topic'}: {part}" for topic in topics for part in FURTHER[:2])
    header = [*RESULTS, *LIKELIEST, *DECIDED, *FURTHER, *by_topic]
    persons, remarks = standings.persons, gradebook.remarks(test, seats, release)

    def rows() -> Iterator[list[object]]:
        for line in gradebook.lines(test, standings, seats):
            seat, score, _level = line
            settled = "final" if seat.state in GRADED and score else "provisional"
            row: list[object] = [seat.pk, seat.name, seat.state.value, settled if status == "so far" else status]
            row += map(whole, line.grade[:3]) if line.grade else ("", "", "")
            row += *_levels(line), *remarks.get(seat.pk, Remark())
            if score and seat.attempt:
                place = standings.rows[seat.attempt]
                exact = score.percent, persons["score"][place], persons["se"][place]
                row += score.right, score.asked, *(exact if line.grade else ("", "", ""))
                row += (persons[f"topic_{part}"][place, n] for n in range(len(topics)) for part in FURTHER[:2])
            yield row + [""] * (len(header) - len(row))

    return download(request, test, f"results {status}", suffix, header, rows(), len(seats))


def _levels(line: Line) -> list[object]:
    """The cells from `level` to `level_at_finish`."""
    if (level := line.level) is None:
        return [""] * 9
    likeliest = [cell for name, chance in level.likeliest if chance > 0 for cell in (name, round(chance, 4))]
    decided = level.name, line.seat.set_level, line.seat.first_level
    return [line.given, "; ".join(level.others), *[*likeliest, "", ""][:4], *decided]


@of_test
def answers(request: HttpRequest, test: Test, suffix: str) -> HttpResponse:
    engine, zone = engine_of(test), timezone.get_current_timezone()
    asked = {place: words.plain(words.question_of(revision)) for place, revision in engine.revisions.items()}
    keys = {place: key_text(question) for place, question in asked.items()}
    log = test.answers.filter(attempt__preview=False).order_by("attempt__examinee_id", "number")
    who = "attempt__examinee_id", "attempt__examinee__name", "attempt__voided"
    uses = {place: use_of(engine, place) for place in asked}

    def rows() -> Iterator[list[object]]:
        found = log.values_list(*who, "number", "place", "response", "counted", "mark", "answered_at")
        for person, name, voided, number, place, response, counted, mark, at in found.iterator(10_000):
            item, given = engine.revisions[place].item.id, words.given(asked[place], response)
            withdrawn, time = int(uses[place] == "withdrawn"), at.astimezone(zone).isoformat(timespec="seconds")
            unscored = int(uses[place] == "pilot"), int(voided)
            yield [person, name, number + 1, item, given, keys[place], counted, mark, withdrawn, time, *unscored]

    return download(request, test, "answers", suffix, (*ANSWERS, "pilot", "voided"), rows(), log.count())


def download(
    request: HttpRequest,
    test: Test,
    what: str,
    suffix: str,
    header: Sequence[str],
    rows: Iterable[list[object]],
    count: int,
) -> HttpResponse:
    if suffix not in TYPES:
        raise Http404
    if test.mode == Test.Mode.SIMULATED:
        header, rows = [*header, "data"], ([*row, "simulated"] for row in rows)
    name = _file_name(test, what, suffix)
    try:
        if suffix == "xlsx" and count * len(header) > MOST_XLSX_CELLS:
            raise UserError(_("That is past the limit of 500,000 cells for xlsx. Download it as CSV."))
        response = HttpResponse(table_bytes(name, header, rows), content_type=TYPES[suffix])
    except UserError as error:
        messages.error(request, str(error))
        return redirect("test_results", test.pk)
    return _attached(response, name)


def _file_name(test: Test, what: str, suffix: str) -> str:
    simulated = "simulated" if test.mode == Test.Mode.SIMULATED else ""
    return slugify(f"{simulated} {test.title[:60]} {what}", allow_unicode=True) + f".{suffix}"


def _attached(response: HttpResponse, name: str) -> HttpResponse:
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response
