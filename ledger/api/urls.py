from django.urls import path

from ledger.api import views

urlpatterns = [
    path("orders", views.OrdersView.as_view()),
    path("orders/<ref:ref>", views.OrderView.as_view()),
    path("decisions", views.DecisionsView.as_view()),
    path("decisions/<uuid:id>", views.DecisionView.as_view()),
    path("decisions/<uuid:id>/replay", views.ReplayView.as_view()),
    path("controls", views.ControlsView.as_view()),
]
