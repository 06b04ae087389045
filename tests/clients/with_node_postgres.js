import pg from "pg";

const pool = new pg.Pool({ max: 2 });
const nextvalQuery = { name: "nextval", text: "SELECT nextval($1)::int AS id", values: ["orders"] };
const responses = await Promise.all(Array.from({ length: 6 }, () => pool.query(nextvalQuery)));
console.log(responses.map((result) => result.rows[0].id).sort());
console.log((await pool.query("SELECT * FROM reserve($1, $2)", ["orders", 50])).rows);
console.log((await pool.query("SELECT setval($1, $2, $3)", ["orders", 900, false])).rows);

const results = await pool.query("BEGIN; SELECT next_nonce('n'); ROLLBACK; SELECT next_nonce('n')");
console.log(JSON.stringify(results.map(({ command, rows }) => [command, rows])));
await pool.query("SELECT nextval($1)", ["absent"]).catch((error) => console.log(error.code));
await pool.end();
