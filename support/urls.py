from django.urls import path

from support.health import HealthView

urlpatterns = [path("api/health", HealthView.as_view())]
