// For the JVM: threads that make garbage, and faults that it turns into exceptions.
import java.util.TreeMap;

public class Busy {
    static int dive(int depth) {
        return dive(depth + 1) + 1;
    }

    static long work(int seed) {
        TreeMap<Integer, int[]> arrays = new TreeMap<>();
        long sum = 0;
        for (int i = 1; i <= 200000; i++) {
            arrays.put(i * seed % 1009, i % 50000 == 0 ? null : new int[i % 64]);
            try {
                sum += arrays.get(i * seed % 1009).length + 1000000 / (i % 70000);
            } catch (NullPointerException | ArithmeticException error) {
                sum += error.getClass().getName().length();
            }
        }
        try {
            return dive(0);
        } catch (StackOverflowError error) {
            return sum;
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        long[] sums = new long[2];
        Thread other = new Thread(() -> sums[1] = work(11));
        other.start();
        sums[0] = work(7);
        other.join();
        System.out.println(sums[0] + " " + sums[1]);
    }
}
