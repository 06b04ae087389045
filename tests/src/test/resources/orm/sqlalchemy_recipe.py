"""Inserts rows whose numbers come from Seqgate, and prints the numbers that the ORM returned."""

import sys

from sqlalchemy import BigInteger, create_engine, func
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column

sequence, counter = sys.argv[1:]


class Base(DeclarativeBase):
    pass


class Invoice(Base):
    __tablename__ = counter
    id: Mapped[int] = mapped_column(
        BigInteger, primary_key=True, server_default=func.seqgate.nextval(sequence)
    )
    number: Mapped[int] = mapped_column(unique=True, server_default=func.next_nonce(counter))
    note: Mapped[str]


engine = create_engine("postgresql+psycopg://")
Base.metadata.create_all(engine)
invoices = [Invoice(note=note) for note in "abc"]
with Session(engine, expire_on_commit=False) as session:
    session.add(invoices[0])
    session.commit()
with Session(engine, expire_on_commit=False) as session:
    session.add(Invoice(note="rolled back"))
    session.flush()
    session.rollback()
    session.add_all(invoices[1:])
    session.commit()
for invoice in invoices:
    print(invoice.id, invoice.number)
