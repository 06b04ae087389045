import django
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "seqgate"}},
    INSTALLED_APPS=["django.contrib.postgres"],
    TIME_ZONE="Europe/Berlin",
    USE_TZ=False,
)
django.setup()


def fetch_row(query, *arguments):
    with connection.cursor() as cursor:
        cursor.execute(query, arguments)
        return cursor.fetchone()


print(fetch_row("SELECT nextval(%s), current_setting('TimeZone')", "orders"))
with transaction.atomic():
    print(fetch_row("SELECT next_nonce(%s)", "n"))
    with transaction.atomic():
        print(fetch_row("SELECT next_nonce(%s)", "n"))
        transaction.set_rollback(True)
print(fetch_row("SELECT next_nonce(%s)", "n"))
print(connection.is_usable(), MigrationLoader(connection).applied_migrations)
