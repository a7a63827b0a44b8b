package wasmudf;

import java.util.ArrayList;
import java.util.List;

/**
 * One group of an aggregate: saved states, followed by rows not yet sent to the plugin. Neither
 * engine says when it has done with a group, so all of this stays on the Java heap.
 */
public final class Accumulator {
  /** Enough waiting input to make the cost of a call small. */
  private static final int FOLD_BYTES = 16 << 10;

  private static final int FOLD_ROWS = 4096;
  /** About what the objects around one array take. */
  private static final int OVERHEAD_BYTES = 32;

  private final List<byte[]> states = new ArrayList<>(1);
  private long stateBytes;
  private Batch waiting;
  private boolean finished;

  /** Where to write the next row's values, before {@link #endRow}. */
  public Batch input(Binding binding) {
    if (waiting == null) {
      waiting = binding.call.newBatch();
    }
    return waiting;
  }

  public void endRow(Binding binding) {
    waiting.endRow();
    if (waiting.rows() >= FOLD_ROWS || waiting.size() >= FOLD_BYTES) {
      foldRows(binding);
    }
  }

  public void merge(Binding binding, byte[] state) {
    if (hasRows()) {
      foldRows(binding);
    }
    states.add(state);
    stateBytes += state.length + OVERHEAD_BYTES;
    if (stateBytes >= FOLD_BYTES + 2L * states.get(0).length) {
      save(binding);
    }
  }

  /**
   * Turns the waiting rows into a state of their own. Adding them to the first state instead would
   * copy it each time, which is quadratic for a state that grows with its input.
   */
  private void foldRows(Binding binding) {
    byte[] state = binding.save(new ArrayList<>(0), waiting);
    waiting.clear();
    merge(binding, state);
  }

  public byte[] save(Binding binding) {
    if (hasRows() || states.size() != 1) {
      byte[] state = binding.save(states, waiting);
      clear();
      states.add(state);
      stateBytes = state.length + OVERHEAD_BYTES;
    }
    return states.get(0);
  }

  /** One value. The group stays as it is, since a window goes on adding to it. */
  public Column finish(Binding binding) {
    if (finished) {
      // A running window: without this, each result would go over all the rows before it.
      save(binding);
    }
    finished = true;
    return binding.finish(states, waiting);
  }

  public void clear() {
    states.clear();
    stateBytes = 0;
    finished = false;
    if (waiting != null) {
      waiting.clear();
    }
  }

  /** About how many bytes of heap this takes. */
  public long size() {
    long input =
        waiting == null ? 0 : waiting.size() + 6L * OVERHEAD_BYTES * waiting.columns.length;
    return 4 * OVERHEAD_BYTES + stateBytes + input;
  }

  private boolean hasRows() {
    return waiting != null && waiting.rows() > 0;
  }
}
