// Starts every MCP server, again and again, since the configs are read some time after the start.
const vscode = require("vscode");

exports.activate = () => setInterval(() => vscode.commands.executeCommand("workbench.mcp.startServer", "*"), 4000);
