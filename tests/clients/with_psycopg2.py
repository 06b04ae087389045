import psycopg2

db = psycopg2.connect("")
db.isolation_level = "REPEATABLE READ"
cursor = db.cursor()
cursor.execute("SELECT nextval(%s), next_nonce(%s)", ["orders", "it's"])
print(cursor.fetchone())
db.rollback()
cursor.execute("SELECT nextval(%s), next_nonce(%s)", ["orders", "it's"])
print(cursor.fetchone())
cursor.callproc("reserve", ["orders", 10])
print([(column.name, column.type_code) for column in cursor.description], cursor.fetchone())
db.commit()
db.reset()
try:
    cursor.execute("SELECT lastval()")
except psycopg2.Error as error:
    print(error.pgcode)
