"""Where the pages for making, watching and grading tests live."""

from django.urls import include, path

from tailorcat.server.author.giving import exports, history, making, person, questions, results, roster, watching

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
    path("results/", results.results, name="test_results"),
    path("results.<slug:suffix>", exports.results, name="test_results_file"),
    path("answers.<slug:suffix>", exports.answers, name="test_answers_file"),
    path("releases/<int:release>.<slug:suffix>", exports.released, name="test_release_file"),
    path("questions/", questions.questions, name="test_questions"),
    path("questions/<int:place>/", questions.question, name="test_question"),
    path("questions/<int:place>/withdraw/", questions.withdraw, name="test_withdraw"),
    path("history/", history.history, name="test_history"),
]

urlpatterns = [
    path("banks/<int:pk>/publish/", making.new_test, name="new_test"),
    path("tests/<int:pk>/again/", making.again, name="test_again"),
    path("tests/<int:pk>/", include(_of_a_test)),
]
