import os

from pg8000.native import Connection, DatabaseError

env = os.environ
db = Connection(env["PGUSER"], env["PGHOST"], env["PGDATABASE"], int(env["PGPORT"]))
print(db.run("SELECT nextval(:name)", name="orders"))
print(db.run("SELECT * FROM reserve(:name, :n)", name="orders", n=50))
print([(column["name"], column["type_oid"]) for column in db.columns])
statement = db.prepare("SELECT next_nonce(:name)")
for end_statement in ["ROLLBACK", "COMMIT", "COMMIT"]:
    db.run("START TRANSACTION")
    print(statement.run(name="n"))
    db.run(end_statement)
statement.close()
try:
    db.run("SELECT nextval(:name)", name="absent")
except DatabaseError as error:
    print(error.args[0]["C"])
