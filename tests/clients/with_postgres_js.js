import postgres from "postgres";
import postgres3 from "postgres3";

for (const connect of [postgres, postgres3]) {
  const sql = connect({ max: 1 });
  // These queries are sent as one pipeline.
  const requests = Array.from({ length: 6 }, () => sql`SELECT nextval(${"orders"}) AS id`);
  console.log((await Promise.all(requests)).map(([row]) => row.id).join());
  console.log(...(await sql`SELECT * FROM reserve(${"orders"}, ${50})`));

  await sql.begin(async (transaction) => {
    await transaction
      .savepoint((nested) => nested`SELECT next_nonce(${"n"}) / 0`)
      .catch((error) => console.log(error.code));
    console.log(...(await transaction`SELECT next_nonce(${"n"})`));
  });
  await sql.end();
}
