from django.db.transaction import non_atomic_requests
from django.urls import path

from memory.api import views

# Views that call the embedder must not do so inside the middleware's transaction.
urlpatterns = [
    path("cases", views.CasesView.as_view()),
    path("cases/<path:ref>", non_atomic_requests(views.CaseView.as_view())),
    path("recall", non_atomic_requests(views.RecallView.as_view())),
    path("traces/<uuid:id>", views.TraceView.as_view()),
]
