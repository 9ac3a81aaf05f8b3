import java.util.HashMap;

/** Counts words, mostly in the JDK's own methods, and prints the milliseconds that this took. */
public class Words {
    public static void main(String[] arguments) {
        HashMap<String, Integer> counts = new HashMap<>();
        long start = System.nanoTime();

        for (int i = 0; i < 5000; i++) {
            String word = Integer.toString(i % 1000);

            counts.put(word, counts.getOrDefault(word, 0) + 1);
        }
        System.out.println((System.nanoTime() - start) / 1e6);
    }
}
