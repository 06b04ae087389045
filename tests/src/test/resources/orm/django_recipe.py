"""Inserts rows whose numbers come from Seqgate, and prints the numbers that the ORM returned."""

import os
import sys

import django
from django.conf import settings
from django.db import connection, models, transaction
from django.db.models import Func, Value

sequence, counter = sys.argv[1:]
settings.configure(
    DATABASES={
        "default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}
    }
)
django.setup()


class Invoice(models.Model):
    id = models.BigIntegerField(
        primary_key=True, db_default=Func(Value(sequence), function="seqgate.nextval")
    )
    number = models.IntegerField(
        unique=True, db_default=Func(Value(counter), function="next_nonce")
    )
    note = models.TextField()

    class Meta:
        app_label = "shop"
        db_table = counter


with connection.schema_editor() as editor:
    editor.create_model(Invoice)
invoices = [Invoice.objects.create(note="a")]
with transaction.atomic():
    Invoice.objects.create(note="rolled back")
    transaction.set_rollback(True)
invoices += Invoice.objects.bulk_create([Invoice(note="b"), Invoice(note="c")])
for invoice in invoices:
    print(invoice.id, invoice.number)
