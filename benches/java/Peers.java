import java.util.Arrays;
import java.util.function.LongSupplier;

/** The JVM's peers: {@code Peers <peer> <measure> <size> [kind]}. It mirrors the Rust library in src/. */
public final class Peers {
    static final int CORES = Runtime.getRuntime().availableProcessors();

    public static void main(String[] arguments) {
        try {
            String kind = arguments.length > 3 ? arguments[3] : "";
            take(arguments[0], arguments[1], Integer.parseInt(arguments[2]), kind);
            Runtime.getRuntime().halt(0);
        } catch (Throwable failure) {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    private static void take(String peer, String measure, int size, String kind) throws Exception {
        switch (measure) {
            case "next" -> NextFiring.measure(peer, size, kind);
            case "ticker" -> Jobs.ticker(peer, size);
            case "crowd" -> Jobs.crowd(peer, size);
            case "add" -> Jobs.add(peer, size, kind);
            default -> new Tasks(peer.equals("jdk-8") ? 8 : CORES, size, kind).measure(measure);
        }
    }

    static void report(String figure, double value) {
        System.out.println(figure + " " + value);
    }

    /** Reports the cost for each item in the median pass, after a second or more of passes to warm up. */
    static void timePasses(int passes, int items, LongSupplier pass) {
        long warm = System.nanoTime() + 1_000_000_000L;
        do {
            pass.getAsLong();
        } while (System.nanoTime() < warm);
        long[] times = new long[passes];
        Arrays.setAll(times, n -> pass.getAsLong());
        report("ns", (double) percentile(times, 50) / items);
    }

    static long percentile(long[] samples, int percent) {
        Arrays.sort(samples);
        return samples[(int) (((long) samples.length * percent + 99) / 100 - 1)];
    }

    static int scramble(int seed) {
        return (int) (((seed + 1L) * 0x9E3779B97F4A7C15L) >>> 32) | 1;
    }

    static void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
