package main

import (
	"database/sql"
	"fmt"

	"github.com/lib/pq"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func printRow(row *sql.Row, columns ...any) {
	must(0, row.Scan(columns...))
	for _, column := range columns {
		fmt.Println(*column.(*int64))
	}
}

func main() {
	db := must(sql.Open("postgres", "sslmode=disable"))
	must(0, db.Ping())
	printRow(db.QueryRow("SELECT nextval($1)", "orders"), new(int64))
	reserve := must(db.Prepare("SELECT first_value, last_value FROM reserve($1, $2)"))
	printRow(reserve.QueryRow("orders", 50), new(int64), new(int64))

	transaction := must(db.Begin())
	printRow(transaction.QueryRow("SELECT next_nonce($1)", "n"), new(int64))
	must(0, transaction.Rollback())
	printRow(db.QueryRow("SELECT next_nonce($1)", "n"), new(int64))

	_, err := db.Exec("SELECT nextval($1)", "absent")
	fmt.Println(err.(*pq.Error).Code)
}
