package io.seqgate.sql.execution;

/**
 * An operator below the select list, such as a scan or a join. It does not build rows: it stores
 * the current row of each FROM item in that item's slot of the {@link Frame}.
 */
public sealed interface SlotSource
    permits Filter,
        FullJoin,
        FunctionScan,
        HashAggregate,
        HashLookup,
        NestedLoopJoin,
        NullExtension,
        RelationScan,
        RestoreSlots,
        SingleRow,
        SubqueryScan,
        Window {
  /** Starts one run of this operator. Nothing is evaluated until the first row is requested. */
  SlotIterator open(Frame frame);
}
