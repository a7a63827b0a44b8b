package wasmudf;

import java.util.ArrayList;
import java.util.List;

/** What an engine knows of a call's arguments before the first row. */
public final class Arguments {
  final Bytes frame = new Bytes();
  final List<Type> columnTypes = new ArrayList<>();
  final List<Integer> columnPositions = new ArrayList<>();
  int count;

  public void addColumn(Type type) {
    type.write(frame);
    frame.putBoolean(false);
    columnTypes.add(type);
    columnPositions.add(count++);
  }

  /** {@code value} holds one value. */
  public void addConstant(ColumnWriter value) {
    value.type.write(frame);
    frame.putBoolean(true);
    value.write(frame);
    count++;
  }
}
