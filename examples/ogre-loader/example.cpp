// Builds a scene in code and saves it. A second run loads it in a fresh engine and takes its picture.
//
//     g++ -std=c++17 example.cpp $(pkg-config --cflags --libs OGRE) -o example
//     ./example save PLUGINS ../courtyard .
//     ./example show PLUGINS ../courtyard .
//
// PLUGINS is OGRE's plugin folder: `pkg-config --variable=plugindir OGRE`.
#include "bscene.h"

#include <iostream>

using namespace Ogre;

void build(SceneManager* scene) {
    SceneNode* root = scene->getRootSceneNode();
    scene->setAmbientLight(ColourValue(0.6f, 0.6f, 0.6f));
    bscene::setSky(scene, {bscene::Sky::Dome, "Courtyard/Sky"});

    Entity* ground = bscene::createPlane(scene, "ground", {600, 600});
    ground->setMaterialName("Courtyard/Paving");
    root->createChildSceneNode("ground")->attachObject(ground);

    for (int number = 0; number < 3; ++number) {
        const String name = "crate" + std::to_string(number);
        SceneNode* node = root->createChildSceneNode(name, Vector3(100 * Real(number - 1), 0, 0));
        node->attachObject(scene->createEntity(name, "courtyard_crate.mesh"));
        bscene::setUserData(node, "coins", 10 * number);
    }

    SceneNode* eye = root->createChildSceneNode("eye", Vector3(0, 130, 450));
    eye->attachObject(scene->createCamera("eye"));
    eye->attachObject(scene->createLight("lamp"));
    bscene::setLookTarget(eye, {"crate1"});
}

int main(int count, char** words) {
    if (count != 5) return std::cerr << "usage: example save|show PLUGINS MEDIA OUTPUT\n", 2;
    const String step = words[1], plugins = words[2], media = words[3], output = words[4];

    Root root("", "", "");
    for (const char* plugin : {"/RenderSystem_GL", "/Codec_STBI", "/Plugin_ParticleFX"})
        root.loadPlugin(plugins + plugin);
    root.setRenderSystem(root.getAvailableRenderers().at(0));
    root.initialise(false);
    RenderWindow* window = root.createRenderWindow("example", 800, 600, false);
    for (const String& folder : {media, output})
        ResourceGroupManager::getSingleton().addResourceLocation(folder, "FileSystem");
    ResourceGroupManager::getSingleton().initialiseAllResourceGroups();
    SceneManager* scene = root.createSceneManager();

    if (step == "save") {
        build(scene);
        bscene::save(scene->getRootSceneNode(), output + "/yard.bscene");
    } else {
        bscene::load("yard.bscene", scene->getRootSceneNode());
        window->addViewport(scene->getCamera("eye"));
        window->update(false);
        window->writeContentsToFile(output + "/yard.png");
    }
}
