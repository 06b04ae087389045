import asyncio

import asyncpg


async def main():
    async with asyncpg.create_pool(min_size=2, max_size=2) as pool:
        requests = [pool.fetchval("SELECT nextval($1)", "orders") for _ in range(20)]
        print(sorted(await asyncio.gather(*requests)))
        # fetchval requests one row, so only one value is allocated.
        print(await pool.fetchval("SELECT nextval('orders') FROM generate_series(1, 10)"))
        print(await pool.fetchrow("SELECT * FROM reserve($1, $2)", "orders", 50))
        print(await pool.fetchval("SELECT reserve($1, $2)", "orders", 50))
        # An array makes the driver look its type up, with a recursive query.
        print(await pool.fetchval("SELECT array_agg(nextval('orders')) FROM generate_series(1, 3)"))

        async with pool.acquire() as db, db.transaction(isolation="repeatable_read"):
            nested = db.transaction()
            await nested.start()
            print(await db.fetchval("SELECT next_nonce($1)", "n"))
            await nested.rollback()
            query = "SELECT next_nonce('n') FROM generate_series(1, 5)"
            print([row[0] async for row in db.cursor(query, prefetch=2)])


asyncio.run(main())
