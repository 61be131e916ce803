from django import template

from recall_site.money import display

register = template.Library()
register.filter("money", display)
