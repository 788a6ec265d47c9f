-- TITLE
family("hipshim")

-- An unload brings the earlier value back, unless another module has set or unset the variable since.
-- Left alone, Lmod loses that value in a swap, or keeps it for the next load too.
local function pin(name, value)
    local stack = "__LMOD_STACK_" .. name
    local _, depth = (os.getenv(stack) or ""):gsub("[^:]+", "")
    local current = os.getenv(name)
    if mode() == "load" and depth < 2 then
        unsetenv(stack)
        if current then pushenv(name, current) end
    end
    local is_ours = mode() ~= "unload" or current == value
    if is_ours then pushenv(name, value) end
    -- On an unload, setenv unsets.
    if mode() == "unload" and (not is_ours or depth < 3) then setenv(stack, "") end
end
