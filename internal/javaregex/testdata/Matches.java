import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.regex.*;

/** Reads a pattern and a text from each line, in hex, and writes every group of every match in hex, or "error". */
public class Matches {
  public static void main(String[] args) throws IOException {
    HexFormat hex = HexFormat.of();
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
    StringBuilder all = new StringBuilder();
    for (String line; (line = in.readLine()) != null; all.append('\n')) {
      String[] parts = line.split(" ", -1);
      String pattern = new String(hex.parseHex(parts[0]), StandardCharsets.UTF_8);
      String text = new String(hex.parseHex(parts[1]), StandardCharsets.UTF_8);
      try {
        StringBuilder out = new StringBuilder();
        for (Matcher m = Pattern.compile(pattern).matcher(text); m.find(); ) {
          out.append(text.substring(0, m.start()).getBytes(StandardCharsets.UTF_8).length);
          for (int group = 0; group <= m.groupCount(); group++) {
            out.append('<').append(m.group(group) == null ? "" : m.group(group)).append('>');
          }
        }
        all.append(hex.formatHex(out.toString().getBytes(StandardCharsets.UTF_8)));
      } catch (PatternSyntaxException e) {
        all.append("error");
      }
    }
    System.out.print(all);
  }
}
