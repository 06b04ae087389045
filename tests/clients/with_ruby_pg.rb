require "pg"

db = PG.connect
# Building these maps reads pg_type, pg_range and pg_proc.
db.type_map_for_results = PG::BasicTypeMapForResults.new(db)
db.type_map_for_queries = PG::BasicTypeMapForQueries.new(db)

p db.exec_params("SELECT nextval($1)", ["orders"]).to_a
db.prepare("reserve", "SELECT * FROM reserve($1, $2)")
p db.exec_prepared("reserve", ["orders", 50], 1).to_a
db.transaction { p db.exec("SELECT next_nonce('n')").to_a }
begin
  db.transaction { db.exec("SELECT next_nonce('n'), nextval('absent')") }
rescue PG::UndefinedTable => error
  p error.class
end
p db.exec("SELECT * FROM next_nonce").to_a
