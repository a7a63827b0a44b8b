package wasmudf;

/** Input rows on their way to a plugin: one column for each argument that is not a constant. */
public final class Batch {
  public final ColumnWriter[] columns;
  private int rows;

  Batch(Type[] types) {
    columns = new ColumnWriter[types.length];
    for (int i = 0; i < types.length; i++) {
      columns[i] = new ColumnWriter(types[i]);
    }
  }

  /** Call once each column has been given the row's value. */
  public void endRow() {
    rows++;
  }

  public int rows() {
    return rows;
  }

  long size() {
    long size = 0;
    for (ColumnWriter column : columns) {
      size += column.size();
    }
    return size;
  }

  public void clear() {
    rows = 0;
    for (ColumnWriter column : columns) {
      column.clear();
    }
  }

  void write(Bytes frame) {
    frame.putInt(rows);
    if (rows > 0) {
      for (ColumnWriter column : columns) {
        column.write(frame);
      }
    }
  }
}
