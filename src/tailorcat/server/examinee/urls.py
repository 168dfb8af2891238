"""An examinee's addresses. `join` always shows where they stand, so reloading it is always safe."""

from django.urls import path

from tailorcat.server.examinee import answering, joining, media

urlpatterns = [
    path("<slug:slug>/answer", answering.answer, name="answer"),
    path("<slug:slug>/", joining.join, name="join"),
    path("<slug:slug>/start", joining.start, name="start"),
    path("<slug:slug>/leave", joining.leave, name="leave"),
    path("<slug:slug>/clock", answering.clock, name="clock"),
    path("<slug:slug>/time-up", answering.time_up, name="time_up"),
    path("<slug:slug>/feedback/<int:number>", answering.feedback, name="feedback"),
    path("<slug:slug>/media/<slug:token>", media.media, name="examinee_media"),
]
