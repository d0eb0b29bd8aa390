# shellcheck shell=sh
need gnatmake
cat >main.adb <<'END'
with Ada.Text_IO, Ada.Strings.Unbounded; use Ada.Text_IO, Ada.Strings.Unbounded;
procedure Main is
   task Worker;
   task body Worker is
      Text : Unbounded_String;
   begin
      for I in 1 .. 5000 loop Append (Text, I'Image); end loop;
      Put_Line (Length (Text)'Image);
      raise Program_Error;
   exception
      when Program_Error => Put_Line ("caught");
   end Worker;
begin
   null;
end Main;
END
gnatmake -q -g main.adb
./main
