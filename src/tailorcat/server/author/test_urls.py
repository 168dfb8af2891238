"""Where the pages for making, watching and grading tests live."""

from django.urls import include, path

from tailorcat.server.author.giving import (
    deciding,
    exports,
    growth,
    history,
    length,
    making,
    person,
    questions,
    results,
    retest,
    roster,
    sheets,
    watching,
)

_of_a_test = [
    path("", watching.overview, name="test"),
    path("live/", watching.live, name="test_live"),
    path("preview/", watching.preview, name="test_preview"),
    path("times/", watching.times, name="test_times"),
    path("close/", watching.close, name="test_close"),
    path("people/", roster.roster, name="test_people"),
    path("people/slips/", roster.slips, name="test_slips"),
    path("people/<int:person>/", person.person, name="test_person"),
    path("people/<int:person>/accept/", person.accept, name="test_accept"),
    path("people/<int:person>/delete/", person.delete, name="test_delete_person"),
    path("people/<int:person>/void/", deciding.void, name="test_void"),
    path("people/<int:person>/level/", deciding.set_level, name="test_set_level"),
    path("people/<int:person>/link/", deciding.link, name="test_link"),
    path("people/<int:person>/sheet/", sheets.sheets, name="test_sheet"),
    path("sheets/", sheets.sheets, name="test_sheets"),
    path("retest/", retest.retest, name="test_retest"),
    path("results/", results.results, name="test_results"),
    path("results.<slug:suffix>", exports.results, name="test_results_file"),
    path("answers.<slug:suffix>", exports.answers, name="test_answers_file"),
    path("releases/<int:release>.<slug:suffix>", exports.released, name="test_release_file"),
    path("questions/", questions.questions, name="test_questions"),
    path("questions/<int:place>/", questions.question, name="test_question"),
    path("questions/<int:place>/withdraw/", questions.withdraw, name="test_withdraw"),
    path("questions/<int:place>/accept/", questions.accept_answer, name="test_accept_answer"),
    path("length/", length.length, name="test_length"),
    path("growth/", growth.growth, name="test_growth"),
    path("growth.<slug:suffix>", growth.exported, name="test_growth_file"),
    path("history/", history.history, name="test_history"),
]

urlpatterns = [
    path("banks/<int:pk>/publish/", making.new_test, name="new_test"),
    path("tests/<int:pk>/again/", making.again, name="test_again"),
    path("tests/<int:pk>/", include(_of_a_test)),
]
