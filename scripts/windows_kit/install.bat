@echo off
rem Double-click this to install Tugfit for the current user.
setlocal
rem Each is tried, because the "python" of a new Windows only points to the Store.
for %%P in ("py -3" "python" "python3") do (
    call %%~P -c "import venv" >nul 2>&1
    if not errorlevel 1 (
        set "FOUND=%%~P"
        goto install
    )
)
echo Tugfit needs Python 3.11 or later, 64-bit. Install it from python.org, then run this again.
pause
exit /b 1

:install
call %FOUND% "%~dp0install.py"
set RESULT=%ERRORLEVEL%
pause
exit /b %RESULT%
