# shellcheck shell=sh
need fpc
cat >main.pas <<'END'
{$mode objfpc}{$H+}
uses cmem, cthreads, SysUtils, Classes;
var list: TStringList; numbers: array of integer; i: integer; p: ^integer = nil;
begin
  list := TStringList.Create;
  for i := 1 to 5000 do begin list.Add(IntToStr(i * 7919 mod 1000)); SetLength(numbers, i) end;
  list.Sort;
  try i := p^ except on e: EAccessViolation do WriteLn('caught') end;
  WriteLn(list[4999], ' ', Length(numbers));
  list.Free
end.
END
fpc -g main.pas >/dev/null
./main
