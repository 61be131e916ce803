from django.urls import include, path

from support.health.views import HealthView
from support.metrics import metrics
from support.public.views import public_page

urlpatterns = [
    path("demo/", public_page),
    path("api/health", HealthView.as_view()),
    path("metrics", metrics),
    path("api/v1/", include("support.api.urls")),
    path("", include("support.channels.urls")),
]
