"""Where a bank's pages live."""

from django.urls import include, path

from tailorcat.server.author.banks import browsing, editing, uploading

_of_a_bank = [
    path("", browsing.overview, name="bank"),
    path("preview/", uploading.preview, name="bank_preview"),
    path("upload/", uploading.upload, name="bank_upload"),
    path("remarks/", browsing.remarks, name="bank_remarks"),
    path("media/<name>", browsing.media, name="bank_media"),
    path("name/", browsing.manage, name="bank_manage"),
    path("delete/", browsing.delete, name="bank_delete"),
    path("download/", browsing.formats, name="bank_formats"),
    path("download/<slug:suffix>/", browsing.download, name="bank_download"),
    path("questions/new/", editing.add, name="new_question"),
    path("questions/<int:position>/", editing.edit, name="question"),
    path("questions/<int:position>/retire/", editing.retire, name="retire_question"),
    path("questions/<int:position>/pilot/", editing.pilot, name="pilot_question"),
    path("promote/", editing.promote_all, name="promote_pilots"),
]

urlpatterns = [
    path("new/", uploading.upload, name="new_bank"),
    path("empty/", uploading.start_empty, name="empty_bank"),
    path("<int:pk>/", include(_of_a_bank)),
]
