import psycopg

with psycopg.connect(autocommit=True) as db:
    # psycopg prepares a statement from its sixth execution on.
    for _ in range(8):
        print(db.execute("SELECT nextval(%s)", ["orders"]).fetchone())
    print(db.execute("SELECT * FROM reserve(%b, %s)", ["orders", 50], binary=True).fetchone())
    print(db.execute("SELECT array_agg(nextval('orders')) FROM generate_series(1, 3)").fetchone())

    with db.transaction():
        print(db.execute("SELECT next_nonce('n')").fetchone())
        with db.transaction(force_rollback=True):
            print(db.execute("SELECT next_nonce('n')").fetchone())

    try:
        with db.pipeline():
            print(db.execute("SELECT next_nonce('n')").fetchone())
            db.execute("SELECT nextval('absent')")
    except psycopg.errors.UndefinedTable as error:
        print(error.sqlstate)

    db.cursor().executemany("SELECT next_nonce(%s)", [["n"], ["m"], ["n"]])
    print(db.execute("SELECT * FROM next_nonce ORDER BY seq").fetchall())
    print(db.execute("").pgresult.status)
