package wasmudf;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;

/**
 * The native side of a {@link Call}, for one thread at a time. It is made on first use and freed
 * when the task ends. Where the engine announces no end, it is freed once it lies idle, and made
 * again if more rows come. It is not serialisable: plans hold it in a transient field.
 */
public final class Binding implements AutoCloseable {
  // What `call` is asked to do; src/binding.rs has the same numbers.
  private static final int EVALUATE = 0;
  private static final int START_ROWS = 1;
  private static final int MORE_ROWS = 2;
  private static final int SAVE = 3;
  private static final int FINISH = 4;

  private static final long MIN_IDLE_NANOS = TimeUnit.SECONDS.toNanos(2);
  /** Binding again may take at most this share of the time: one part in so many. */
  private static final int IDLE_PER_BIND_TIME = 20;

  public final Call call;

  private final Bytes request = new Bytes();
  /** Held while the handle is in use. Changing the handle takes this object's monitor too. */
  private final ReentrantLock inUse = new ReentrantLock();

  private long handle;
  private Environment.Task task;
  private volatile Thread caller;
  private boolean rowsPending;
  private boolean usedSincePatrol;
  private long idleSince;
  private long idleLimit;

  public Binding(Call call) {
    this.call = call;
  }

  /** A scalar function's value for each row. */
  public Column evaluate(Batch input) {
    startRequest(EVALUATE, input);
    return readResult(send());
  }

  /** The first rows that a table function yields, as structs. There may be none. */
  public Column startRows(Batch input) {
    startRequest(START_ROWS, input);
    return readRows();
  }

  /** The next rows after {@link #startRows}, or null at the end. */
  public Column moreRows() {
    if (!rowsPending) {
      return null;
    }
    startRequest(MORE_ROWS, null);
    return readRows();
  }

  /** An aggregate's state after merging {@code states} and then adding the rows, if any. */
  byte[] save(List<byte[]> states, Batch input) {
    return fold(SAVE, states, input).getBuffer();
  }

  /** The same state's result. */
  Column finish(List<byte[]> states, Batch input) {
    return readResult(fold(FINISH, states, input));
  }

  private Reply fold(int operation, List<byte[]> states, Batch input) {
    startRequest(operation, input);
    request.putInt(states.size());
    for (byte[] state : states) {
      request.putBuffer(state, state.length);
    }
    return send();
  }

  private void startRequest(int operation, Batch input) {
    request.length = 0;
    request.putInt(operation);
    if (input == null) {
      request.putInt(0);
    } else {
      input.write(request);
    }
  }

  private Column readResult(Reply reply) {
    return new Column(call.resultType(), reply);
  }

  private Column readRows() {
    Reply reply = send();
    rowsPending = reply.getBoolean();
    return readResult(reply);
  }

  private Reply send() {
    enter();
    try {
      if (handle == 0) {
        open();
      }
      return new Reply(Native.call(handle, request.array, request.length));
    } finally {
      leave();
    }
  }

  void bind() {
    enter();
    try {
      open();
    } finally {
      leave();
    }
  }

  private void enter() {
    inUse.lock();
    caller = Thread.currentThread();
    usedSincePatrol = true;
  }

  private void leave() {
    caller = null;
    inUse.unlock();
  }

  private void open() {
    Bytes bindRequest = call.bindRequest();
    long began = System.nanoTime();
    Environment.Task current = call.environment.currentTask();
    synchronized (this) {
      task = current;
      handle = Native.open();
    }
    Watchdog.watch(this);
    try {
      call.settle(Type.read(new Reply(Native.bind(handle, bindRequest.array, bindRequest.length))));
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
    idleLimit = Math.max(MIN_IDLE_NANOS, IDLE_PER_BIND_TIME * (System.nanoTime() - began));
    if (current != null) {
      current.onEnd(this::close);
    }
    if (handle == 0) {
      throw new WasmUdfException(call.function + ": called after its task had ended");
    }
  }

  /** Runs on the watchdog's thread. */
  void patrol(long now) {
    boolean endIsAnnounced;
    synchronized (this) {
      Thread thread = caller;
      endIsAnnounced = task != null;
      if ((thread != null && thread.isInterrupted()) || (task != null && task.isCancelled())) {
        cancel();
      }
    }
    if (!endIsAnnounced && inUse.tryLock()) {
      try {
        if (usedSincePatrol) {
          usedSincePatrol = false;
          idleSince = now;
        } else if (now - idleSince > idleLimit && !rowsPending) {
          close();
        }
      } finally {
        inUse.unlock();
      }
    }
  }

  private synchronized void cancel() {
    if (handle != 0) {
      Native.cancel(handle);
    }
  }

  /** Gives up the rest of a table function's rows. */
  public void dropRows() {
    rowsPending = false;
  }

  /** Stops the guest if another thread is inside it, and frees its memory. */
  @Override
  public void close() {
    cancel();
    inUse.lock();
    try {
      synchronized (this) {
        if (handle != 0) {
          Native.close(handle);
          handle = 0;
          task = null;
        }
      }
      Watchdog.forget(this);
    } finally {
      inUse.unlock();
    }
  }
}
