# shellcheck shell=sh
need java javac
cat >Main.java <<'END'
import java.util.stream.*;

public class Main {
	static int deep(int n) { return deep(n + 1) + 1; }

	public static void main(String[] arguments) throws Exception {
		int nulls = 0;
		for (int i = 0; i < 300000; i++) {
			String text = i % 50000 == 49999 ? null : "x";
			try { text.length(); } catch (NullPointerException e) { nulls++; }
		}
		try { deep(0); } catch (StackOverflowError e) { System.out.println("overflow"); }
		System.out.println(nulls + " " + IntStream.range(0, 200000).parallel()
			.mapToObj(Integer::toString).collect(Collectors.toSet()).size());
		System.gc();
		System.out.println(new ProcessBuilder("true").start().waitFor());
	}
}
END
javac Main.java
java Main
