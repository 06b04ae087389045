import asyncio

from sqlalchemy import Integer, Sequence, create_engine, func, inspect, select
from sqlalchemy.ext.asyncio import create_async_engine
from sqlalchemy.schema import CreateSchema, DropSchema


def run_scenario(db):
    tickets = Sequence("Tickets", schema="app", start=10, increment=5, data_type=Integer)
    db.execute(CreateSchema("app"))
    tickets.create(db)
    inspector = inspect(db)
    print(inspector.has_schema("app"), inspector.has_sequence("Tickets", "app"))
    print(inspector.get_sequence_names(), inspector.get_table_names("app"))
    print(db.scalar(tickets), db.scalar(select(tickets.next_value())))
    reserved = func.reserve("orders", 50).table_valued("first_value", "last_value", "count")
    print(db.execute(select(reserved)).one())
    with db.begin_nested() as nested:
        print(db.scalar(select(func.next_nonce("n"))))
        nested.rollback()
    tickets.drop(db)
    db.execute(DropSchema("app"))


for driver in ["psycopg", "psycopg2"]:
    engine = create_engine(f"postgresql+{driver}://", pool_pre_ping=True)
    for _ in range(2):
        with engine.begin() as db:
            run_scenario(db)


async def main():
    engine = create_async_engine("postgresql+asyncpg://", pool_pre_ping=True)
    for _ in range(2):
        async with engine.begin() as db:
            await db.run_sync(run_scenario)
    await engine.dispose()


asyncio.run(main())
