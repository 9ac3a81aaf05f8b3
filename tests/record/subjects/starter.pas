{ usage: starter PROGRAM ARGUMENT...

  Fails an exec, shows its tracer, runs the program and then becomes it. With -dTHREADS it links the
  C library, but still makes its own system calls. }
program starter;

uses {$ifdef THREADS} cthreads, {$endif} BaseUnix;

var
  status: Text;
  line: String;
begin
  FpExecv('/', argv);
  WriteLn(FpGetErrno);
  Assign(status, '/proc/self/status');
  Reset(status);
  repeat
    ReadLn(status, line);
  until Pos('TracerPid:', line) = 1;
  WriteLn(line);
  Flush(Output);
  if FpFork <> 0 then
    FpWaitPid(-1, nil, 0);
  FpExecv(argv[1], argv + 1);
  Halt(1);
end.
